; A stone that throws a second bomb through the first. In the end it clears the core.
stone_lines equ 8
stone_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
stone_throws equ 0 ;vary CORESIZE/32..CORESIZE/3
stone_hop equ 0 ;vary 5..MAXLENGTH,1..CORESIZE-1:40
stone_trail equ 0 ;vary 1..CORESIZE-1
stone_splits equ 0 ;vary 0..2
stone   spl     #0, 0
        for     stone_splits
        spl     #0, 0
        rof
stone_loop mov.i stone_bomb, @stone_throw
stone_hit add.ab #stone_step, stone_throw
stone_throw mov.i stone_bomb, }stone_hit-stone_step*stone_throws
        djn.f   stone_loop, <stone_trail
        for     2-stone_splits
        dat     0, 0
        rof
stone_bomb dat  >stone_hop, >1
