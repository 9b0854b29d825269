;redcode-94
;name Compass
;author ferromars
;strategy Scanner. It tests one cell in five, all over the core, and drops a SPL and
;strategy a JMP on each that is in use: a trap that breeds useless processes. After a
;strategy set number of finds, it clears the core to finish them off.
;assert CORESIZE == 8000

step    equ     3065
finds   equ     30

sight   dat     0, 0
scan    add     #step, sight
test    jmz.f   scan, @sight
        slt     #back-sight+1, sight    ; a find this near is its own code
        jmp     count
        mov     back, @sight
        mov     trap, <sight
        add     #1, sight
count   djn     scan, #finds
trap    spl     0, 0
        mov     back+1, <sight-1
back    jmp     -1, 0
        end     scan
