; Copies the PART far away, a line for each process at a time, and starts it there.
PART_away equ 0 ;vary 2*MAXLENGTH..CORESIZE-2*MAXLENGTH
        for     PART_lines/PROCESSES
        mov.i   <PART_go, {PART_go
        rof
PART_go spl     PART_away, PART+PART_lines
