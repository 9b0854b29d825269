; Lays a carpet of stunning SPLs as it scans, and moves it to whatever it finds. In the end it
; clears the core.
scan_lines equ 12
scan_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
scan_first equ 0 ;vary 1..CORESIZE-1
scan_gap equ 0 ;vary 3..12,3..CORESIZE/2:200
scan_count equ 0 ;vary CORESIZE/10..CORESIZE/2
scan_ahead equ 0 ;vary MAXLENGTH..CORESIZE-MAXLENGTH
scanner dat     0, scan_ahead
        dat     0, 0
        dat     0, 0
scan_lay mov.i  scan_steps, >scanner
        add.f   scan_steps, scan_go
scan_go seq.i   scan_first+scan_gap, scan_first
        mov.b   scan_go, scanner
        djn.b   scan_lay, #scan_count
scan_steps spl  #scan_step, scan_step
scan_wipe mov.i scan_bomb, >scanner
        djn.f   scan_wipe, >scanner
scan_bomb dat   <IMPSTEP, scan_end-scanner+2
scan_end dat    0, 0
