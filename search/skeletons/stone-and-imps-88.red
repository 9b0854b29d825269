; A stone and a spiral of imps, in the '88 instructions.
;vary astep=1..CORESIZE-1
;vary bstep=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary trail=1..CORESIZE-1
;vary apart=MAXLENGTH..CORESIZE-MAXLENGTH
stone   spl     0, <trail
throw   mov     <source, target
        add     steps, throw
        djn     throw, <trail
steps   dat     <astep, <bstep
start   mov     imp, imp+apart
        spl     stone
        spl     1
        spl     1
        spl     1
        spl     turn
launch  jmp     @launch, imp+apart
turn    add     #IMPSTEP, launch
        dat     #0, #0
imp     mov     0, IMPSTEP
