; A core-clear that also guards a gate against imps, beside a spiral of its own.
;vary ahead=MAXLENGTH..CORESIZE-1
;vary decoy=1..CORESIZE-1
;vary apart=MAXLENGTH..CORESIZE-MAXLENGTH
gate    dat     0, ahead
        dat     0, 0
bomb    dat     <IMPSTEP, imp-gate+2
clear   spl     #0, 0
wipe    mov.i   bomb, >gate
        djn.f   wipe, >gate
start   spl     clear
        mov.i   imp, imp+apart
        spl     #0, 0
        add.a   #IMPSTEP, launch
launch  djn.f   imp+apart-IMPSTEP, <decoy
imp     mov.i   #1, IMPSTEP
