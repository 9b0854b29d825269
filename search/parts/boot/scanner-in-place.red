; Starts the scanner where it is, and marks a few cells far away for other scanners to find first.
scan_mark equ 0 ;vary 2*MAXLENGTH..CORESIZE-2*MAXLENGTH
scan_marks equ 0 ;vary 0..3
        spl     scan_go, <scan_mark
mark    for     scan_marks
        mov.i   <scan_mark+2*mark, {scan_mark+2*mark+3
        rof
