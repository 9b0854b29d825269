; A core-clear whose pointer is also a gate against imps.
clear_lines equ 4
clear_gap equ 0 ;vary 3..20
clear   spl     #0, >clear-clear_gap
clear_wipe mov.i clear_bomb, >clear-clear_gap
        djn.f   clear_wipe, >clear-clear_gap
clear_bomb dat  <IMPSTEP, clear_gap+5
