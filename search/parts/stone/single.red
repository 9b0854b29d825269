; A stone. One of its bombs lands on its own ADD, and turns it into a core-clear.
stone_lines equ 8
stone_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
stone_throws equ 0 ;vary CORESIZE/16..CORESIZE/2
stone_trail equ 0 ;vary 1..CORESIZE-1
stone_splits equ 0 ;vary 0..2
stone   spl     #0, 0
        for     stone_splits
        spl     #0, 0
        rof
stone_throw mov.i stone_bomb, stone_hit-stone_step*stone_throws
stone_hit add.ab #stone_step, stone_throw
        djn.f   stone_throw, <stone_trail
        for     3-stone_splits
        dat     0, 0
        rof
stone_bomb dat  >-1, >1
