; Bombs one cell and scans two, one of them through that bomb. When it finds something it stuns the
; core from there, and its trail of decrements comes round to choose a bomb that kills.
scan_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
scan_first equ 0 ;vary 1..CORESIZE-1
scan_time equ 0 ;vary 1..CORESIZE-1
scan_wake equ 0 ;vary 1..CORESIZE-1
scan_gap equ 0 ;vary 3..14
scan_trail equ 0 ;vary 1..CORESIZE-1
scan_lines equ 10
scanner add.f   scan_steps, scan_look
scan_go mov.i   scan_kill, *scan_look
scan_look sne.i *scan_first+scan_gap-scan_wake, scan_first
        djn.f   scanner, <scan_trail
scan_steps spl  #scan_step, scan_step
scan_wipe mov.i @scan_clock, >scan_look
        mov.i   @scan_clock, >scan_look
scan_clock djn.f scan_wipe, {scan_stun
scan_kill dat   scan_wake, scan_end-scan_look+1
scan_stun spl   #scan_time, scan_end-scan_look+1
scan_end dat    0, 0
