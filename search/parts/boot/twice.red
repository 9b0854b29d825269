; Starts the PART in two places, so that one early hit does not end it.
PART_away equ 0 ;vary 2*MAXLENGTH..CORESIZE-2*MAXLENGTH
PART_twin equ 0 ;vary 2*MAXLENGTH..CORESIZE-2*MAXLENGTH
        for     PART_lines/PROCESSES
        mov.i   <PART_go, {PART_go
        rof
PART_go spl     PART_away, PART+PART_lines
        for     PART_lines/PROCESSES
        mov.i   <PART_too, {PART_too
        rof
PART_too spl    PART_twin, PART+PART_lines
