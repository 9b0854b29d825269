; A paper whose every copy launches imps, which are hard to kill.
paper_lines equ 8
paper_first equ 0 ;vary 1..CORESIZE-1
paper_second equ 0 ;vary 1..CORESIZE-1
paper_trail equ 0 ;vary 1..CORESIZE-1
paper_mark equ 0 ;vary 1..CORESIZE-1
paper_ring equ 0 ;vary IMPSTEP,WIDESTEP
paper   spl     @0, >paper_first
        mov.i   }paper, >paper
again   spl     @0, >paper_second
        mov.i   }again, >again
        spl     #0, <paper_mark
        add.a   #paper_ring, last
last    djn.f   paper_imp-8*paper_ring, <paper_trail
paper_imp mov.i #paper_ring, *0
