; A pump that keeps a spiral of imps growing.
; Its imps take their step from the A-field, which few gates touch.
imps_lines equ 4
imps_ring equ 0 ;vary IMPSTEP,WIDESTEP
imps_stride equ 0 ;vary 1..CORESIZE-1
imps_trail equ 0 ;vary 1..CORESIZE-1
imps    spl     #imps_ring, <imps_stride
        add.f   imps, imps_launch
imps_launch djn.f imp-4*imps_ring, <imps_trail
imp     mov.i   #imps_ring, *0
