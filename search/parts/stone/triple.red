; A stone that throws two bombs, and a third through one of them.
stone_lines equ 8
stone_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
stone_first equ 0 ;vary 1..CORESIZE-1
stone_gap equ 0 ;vary 1..CORESIZE-1
stone_hop equ 0 ;vary 1..CORESIZE-1
stone_trail equ 0 ;vary 1..CORESIZE-1
stone   spl     #stone_step, stone_step
        spl     #0, 0
stone_loop mov.i stone_bomb, *stone_throw
        add.f   stone, stone_throw
stone_throw mov.i stone_first+stone_gap, *stone_first
        mov.i   stone_bomb, @stone_throw
        djn.f   stone_loop, <stone_trail
stone_bomb dat  >stone_hop, >1
