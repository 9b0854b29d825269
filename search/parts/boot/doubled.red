; Copies the PART far away, and gives it twice the processes.
PART_away equ 0 ;vary 2*MAXLENGTH..CORESIZE-2*MAXLENGTH
        for     PART_lines/PROCESSES
        mov.i   <PART_go, {PART_go
        rof
PART_go spl     PART_away, PART+PART_lines
        spl     *PART_go, 0
