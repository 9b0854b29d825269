; A paper whose every copy settles down as a core-clear.
paper_lines equ 8
paper_first equ 0 ;vary 1..CORESIZE-1
paper_second equ 0 ;vary 1..CORESIZE-1
paper_ahead equ 0 ;vary 1..CORESIZE-1
paper_behind equ 0 ;vary 1..CORESIZE-1
paper_trail equ 0 ;vary 1..CORESIZE-1
paper   spl     @0, >paper_first
        mov.i   }paper, >paper
again   spl     @0, >paper_second
        mov.i   }again, >again
paper_gate spl  #paper_ahead, <paper_behind
paper_wipe mov.i paper_bomb, }paper_gate
        djn.f   paper_wipe, <paper_trail
paper_bomb dat  <IMPSTEP, <2*IMPSTEP
