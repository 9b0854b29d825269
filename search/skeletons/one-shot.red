; Scans until it finds something, and wipes the core from there: twice to stun, and then to kill.
; Each lap overwrites the cell that chooses the bomb, and so chooses the next.
;vary step=1..CORESIZE-1
;vary first=1..CORESIZE-1
;vary gap=3..14
;vary trail=1..CORESIZE-1
;vary wake=1..CORESIZE-1
which   dat     stun-which, 0
gate    dat     first+gap, first
scan    add.f   steps, gate
start   sne.i   *gate, @gate
        djn.f   scan, <trail
stun    spl     #again-which, past-gate
wipe    mov.i   *which, >gate
        mov.i   *which, >gate
        djn.f   wipe, {wake
again   spl     #kill-which, past-gate
kill    dat     kill-which, past-gate
steps   dat     step, step
past
