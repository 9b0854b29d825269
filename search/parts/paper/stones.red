; A paper whose every copy settles down as a small stone.
paper_lines equ 8
paper_first equ 0 ;vary 1..CORESIZE-1
paper_second equ 0 ;vary 1..CORESIZE-1
paper_astep equ 0 ;vary 1..CORESIZE-1
paper_bstep equ 0 ;vary 1..CORESIZE-1
paper_source equ 0 ;vary 1..CORESIZE-1
paper_target equ 0 ;vary 1..CORESIZE-1
paper_trail equ 0 ;vary 1..CORESIZE-1
paper   spl     @0, >paper_first
        mov.i   }paper, >paper
again   spl     @0, >paper_second
        mov.i   }again, >again
paper_steps spl #paper_astep, <paper_bstep
paper_throw mov.i {paper_source, {paper_target
        add.f   paper_steps, paper_throw
        djn.f   paper_throw, <paper_trail
