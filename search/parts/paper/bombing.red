; A paper whose copies lay carpets of a bomb that stops imps.
paper_lines equ 8
paper_first equ 0 ;vary 1..CORESIZE-1
paper_second equ 0 ;vary 1..CORESIZE-1
paper_third equ 0 ;vary 1..CORESIZE-1
paper_target equ 0 ;vary 1..CORESIZE-1
paper   spl     @0, >paper_first
        mov.i   }paper, >paper
again   spl     @0, >paper_second
        mov.i   }again, >again
        mov.i   paper_bomb, >paper_target
        mov.i   {again, <last
last    jmz.f   @0, >paper_third
paper_bomb dat  <IMPSTEP, <2*IMPSTEP
