; A stone that throws what it finds, and damages the cells that it takes it from.
stone_lines equ 8
stone_astep equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
stone_bstep equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
stone_source equ 0 ;vary 1..CORESIZE-1
stone_target equ 0 ;vary 1..CORESIZE-1
stone_trail equ 0 ;vary 1..CORESIZE-1
stone_splits equ 0 ;vary 0..2
stone   spl     #stone_astep, <stone_bstep
        for     stone_splits
        spl     #0, 0
        rof
stone_throw mov.i {stone_source, stone_target
        add.f   stone, stone_throw
        djn.f   stone_throw, <stone_trail
        for     4-stone_splits
        dat     0, 0
        rof
