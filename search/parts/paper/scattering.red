; A paper. Eight processes copy it to three places, and scatter bombs on the way.
paper_lines equ 8
paper_first equ 0 ;vary 1..CORESIZE-1
paper_second equ 0 ;vary 1..CORESIZE-1
paper_third equ 0 ;vary 1..CORESIZE-1
paper_source equ 0 ;vary 1..CORESIZE-1
paper_target equ 0 ;vary 1..CORESIZE-1
paper   spl     @0, >paper_first
        mov.i   }paper, >paper
again   spl     @0, >paper_second
        mov.i   }again, >again
        mov.i   #1, {1
        mov.i   paper_source, {paper_target
        mov.i   {again, <last
last    djn.f   @0, >paper_third
