; Scans until it finds something, and runs straight on to stun the core from there. Its scanning line
; is also its pointer, and its trail of decrements is a clock that chooses a bomb that kills.
scan_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
scan_first equ 0 ;vary 1..CORESIZE-1
scan_time equ 0 ;vary 1..CORESIZE-1
scan_wake equ 0 ;vary 1..CORESIZE-1
scan_gap equ 0 ;vary 3..14
scan_trail equ 0 ;vary 1..CORESIZE-1
scan_lines equ 9
scanner add.f   scan_steps, scan_go
scan_go sne.i   scan_first+scan_gap, }scan_first
        djn.f   scanner, <scan_trail
scan_steps spl  #scan_step, scan_step
scan_wipe mov.i @scan_clock, >scan_go
        mov.i   @scan_clock, >scan_go
scan_clock djn.f scan_wipe, {scan_stun
scan_kill dat   scan_wake, scan_end-scan_go+1
scan_stun spl   #scan_time, scan_end-scan_go+1
scan_end dat    0, 0
