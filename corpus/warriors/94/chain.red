;redcode-94
;name Chain
;author ferromars
;strategy Imp ring. Three imps, a third of the core apart, each write the cell
;strategy that the next one is about to run. Unlike a lone imp, a ring kills what
;strategy it runs over, since a slower process cannot keep up with it.
;assert (CORESIZE+1) % 3 == 0

; Three steps go once round the core and one cell on.
step    equ     (CORESIZE+1)/3

; A binary tree of splits lines four processes up in the order of the links.
launch  spl     later
        spl     second
        jmp     link
second  jmp     link+step
later   spl     fourth
        jmp     link+2*step
fourth  jmp     link+3*step

link    mov     0, step
        end     launch
