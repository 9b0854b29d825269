; A stone to win, and a spiral of imps to tie what the stone loses. Both are copied far away.
;quickscan
;vary step=1..CORESIZE-1
;vary throws=CORESIZE/8..CORESIZE/2
;vary trail=1..CORESIZE-1
;vary decoy=1..CORESIZE-1
;vary here=MAXLENGTH..CORESIZE-MAXLENGTH
;vary there=MAXLENGTH..CORESIZE-MAXLENGTH
start   spl     2, bomb+1
        spl     1, imp+1
        spl     1
        mov.i   <start, {one
        mov.i   <start, {one
        mov.i   <start+1, {other
one     spl     here
        mov.i   <start+1, {other
other   jmp     there
stone   spl     #0, 0
        spl     #0, 0
throw   mov.i   bomb, hit-step*throws
hit     add.ab  #step, throw
        djn.f   throw, <trail
bomb    dat     >-1, >1
pump    spl     #0, 0
        add.a   #IMPSTEP, launch
launch  djn.f   imp-IMPSTEP, <decoy
        dat     0, 0
        dat     0, 0
imp     mov.i   #1, IMPSTEP
