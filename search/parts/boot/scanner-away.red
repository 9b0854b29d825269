; Copies the scanner far away, and leaves these lines behind as a decoy.
scan_away equ 0 ;vary 2*MAXLENGTH..CORESIZE-2*MAXLENGTH
line    for     scan_lines
        mov.i   <scan_boot, {scan_boot
        rof
        add.a   #scan_go-scanner, scan_boot
scan_boot spl   scan_away, scan_end
