; Scans until it finds something, and stuns the core from there. Its trail of decrements is a clock:
; when that comes round to its own line, the bomb becomes one that kills.
scan_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
scan_first equ 0 ;vary 1..CORESIZE-1
scan_time equ 0 ;vary 1..CORESIZE-1
scan_wake equ 0 ;vary 1..CORESIZE-1
scan_apart equ 0 ;vary 0..3
scan_gap equ 0 ;vary 3..14
scan_trail equ 0 ;vary 1..CORESIZE-1
scan_twice equ 0 ;vary 0..1
scan_lines equ (11+scan_apart+2*scan_twice)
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
scan_go sne.i   *scanner, @scanner
        for     scan_twice
        add.f   scan_steps, scanner
        sne.i   *scanner, @scanner
        rof
        djn.f   scan_look, <scan_trail
        jmp     scan_stun, <scanner
scan_steps dat  scan_step, scan_step
scan_end dat    0, 0
