; A pump that keeps a spiral of imps growing far away, and lays fresh imps in its path.
imps_lines equ 8
imps_ring equ 0 ;vary IMPSTEP,WIDESTEP
imps_apart equ 0 ;vary MAXLENGTH..CORESIZE-MAXLENGTH
imps_trail equ 0 ;vary 1..CORESIZE-1
imps    spl     #0, >imps_prime
imps_prime mov.i imp, imp+imps_apart-4
        add.a   #imps_ring, imps_launch
imps_launch djn.f imp+imps_apart-4*imps_ring, <imps_trail
        for     3
        dat     0, 0
        rof
imp     mov.i   #imps_ring, *0
