; Follows whatever it finds to its end, and stuns all of it. Once it has seen itself often enough, it
; wipes with empty cells instead.
scan_lines equ 14
scan_step equ 0 ;vary 5..30,1..CORESIZE-1:97
scan_first equ 0 ;vary 1..CORESIZE-1
scan_laps equ 0 ;vary 4..24
scan_back equ 0 ;vary 0..3
scanner dat     0, scan_first
        dat     0, 0
scan_bomb spl   #1, scan_end-scanner
scan_hit sub.ab #scan_back, scanner
scan_wipe mov.i scan_bomb, >scanner
        mov.i   scan_bomb, >scanner
        jmn.f   scan_wipe, >scanner
scan_look add.ab #scan_step, scanner
scan_go jmz.f   scan_look, @scanner
        slt.b   scanner, #scan_end-scanner+scan_back
        jmp     scan_hit, 0
        djn.b   scan_look, #scan_laps
        mov.i   scanner+1, scan_bomb
        jmp     scan_look, 0
scan_end dat    0, 0
