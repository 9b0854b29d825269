; Bombs one cell and scans another, until it finds something. Then it stuns the core from there, and
; its trail of decrements comes round to choose a bomb that kills.
scan_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
scan_first equ 0 ;vary 1..CORESIZE-1
scan_time equ 0 ;vary 1..CORESIZE-1
scan_wake equ 0 ;vary 1..CORESIZE-1
scan_apart equ 0 ;vary 0..3
scan_gap equ 0 ;vary 1..CORESIZE-1
scan_back equ 0 ;vary 1..12
scan_lines equ (12+scan_apart)
scanner dat     scan_first+scan_gap, scan_first
        for     scan_apart
        dat     0, 0
        rof
scan_kill dat   <scan_wake, scan_clock-scanner+2
scan_stun spl   #scan_time, scan_clock-scanner+2
scan_wipe mov.i @scan_clock, >scanner
        mov.i   @scan_clock, >scanner
scan_clock djn.b scan_wipe, {scan_stun
scan_look add.f scan_steps, scanner
        mov.i   scan_steps, *scanner
scan_go jmz.f   scan_look, @scanner
        sub.ab  #scan_back, scanner
        jmp     scan_stun, 0
scan_steps dat  scan_step, scan_step
scan_end dat    0, 0
