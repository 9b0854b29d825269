; Remembers its side in p-space, and moves on to the next after a loss.
switch_cell equ 0 ;vary 1..PSPACESIZE-1
        ldp.ab  #0, switch_last
        ldp.ab  #switch_cell, switch_side
switch_last jmn.b switch_keep, #0
switch_next add.ab #1, switch_side
switch_keep mod.ab #sides, switch_side
        stp.b   switch_side, #switch_cell
        add.ba  switch_side, switch_side
switch_side jmp 1, 0
