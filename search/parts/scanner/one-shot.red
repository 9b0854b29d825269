; Scans until it finds something, and wipes the core from there: first to stun, and then to kill.
; Each lap overwrites the cell that chooses the bomb, and so chooses the next.
scan_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
scan_first equ 0 ;vary 1..CORESIZE-1
scan_gap equ 0 ;vary 3..14
scan_trail equ 0 ;vary 1..CORESIZE-1
scan_wake equ 0 ;vary 1..CORESIZE-1
scan_twice equ 0 ;vary 0..1
scan_stuns equ 0 ;vary 0..1
scan_lines equ (11+2*scan_twice+scan_stuns)
scanner dat     scan_stun-scanner, 0
scan_gate dat   scan_first+scan_gap, scan_first
scan_look add.f scan_steps, scan_gate
scan_go sne.i   *scan_gate, @scan_gate
        for     scan_twice
        add.f   scan_steps, scan_gate
        sne.i   *scan_gate, @scan_gate
        rof
        djn.f   scan_look, <scan_trail
scan_stun spl   #scan_kill-scan_stuns-scanner, scan_steps-scan_gate
scan_wipe mov.i *scanner, >scan_gate
        mov.i   *scanner, >scan_gate
        djn.f   scan_wipe, {scan_wake
        for     scan_stuns
        spl     #scan_kill-scanner, scan_steps-scan_gate
        rof
scan_kill dat   scan_kill-scanner, scan_steps-scan_gate
scan_steps dat  scan_step, scan_step
scan_end dat    0, 0
