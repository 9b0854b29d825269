; A paper whose last step is an imp's, so that its copies join up as rings of imps.
paper_lines equ 8
paper_first equ 0 ;vary 1..CORESIZE-1
paper_second equ 0 ;vary 1..CORESIZE-1
paper_source equ 0 ;vary 1..CORESIZE-1
paper_target equ 0 ;vary 1..CORESIZE-1
paper_ring equ 0 ;vary IMPSTEP,WIDESTEP
paper   spl     @0, >paper_first
        mov.i   }paper, >paper
again   spl     @0, >paper_second
        mov.i   }again, >again
        mov.i   paper_source, }paper_target
last    spl     @0, }paper_ring
        mov.i   }last, >last
        mov.i   #1, paper_ring
