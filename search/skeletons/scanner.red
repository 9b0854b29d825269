; Lays a carpet of stunning SPLs, and moves it to whatever it finds. In the end it clears the core.
;vary step=1..CORESIZE-1
;vary first=1..CORESIZE-1
;vary gap=3..CORESIZE/8
;vary scans=CORESIZE/10..CORESIZE/2
;vary ahead=MAXLENGTH..CORESIZE/2
gate    dat     0, ahead
        dat     0, 0
        dat     0, 0
carpet  mov.i   steps, >gate
        add.f   steps, start
start   seq.i   first+gap, first
        mov.b   start, gate
        djn.b   carpet, #scans
steps   spl     #step, step
wipe    mov.i   bomb, >gate
        djn.f   wipe, >gate
bomb    dat     <IMPSTEP, bomb-gate+3
