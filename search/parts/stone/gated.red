; A stone that bombs for a set time, and then clears the core behind a gate against imps.
stone_lines equ 8
stone_step equ 0 ;vary 1..CORESIZE-1,4..CORESIZE-1:4,5..CORESIZE-1:5
stone_first equ 0 ;vary 1..CORESIZE-1
stone_throws equ 0 ;vary CORESIZE/16..CORESIZE/2
stone_gap equ 0 ;vary 2..12
stone   spl     #0, 0
stone_throw mov.i stone_bomb, stone_first
        add.ab  #stone_step, stone_throw
        djn.b   stone_throw, #stone_throws
        spl     #0, >stone-stone_gap
stone_wipe mov.i stone_bomb, >stone-stone_gap
        djn.f   stone_wipe, >stone-stone_gap
stone_bomb dat  <IMPSTEP, stone_gap+9
