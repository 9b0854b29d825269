;redcode-94
;name Spark
;author ferromars
;strategy Quickscan. An unrolled loop looks at 48 places in its first 24 cycles,
;strategy while a large enemy is still starting up, and bombs around one that is in
;strategy use. Found or not, it then becomes a paper.
;assert CORESIZE == 8000

gap     equ     160

scan
pair    for     24
        seq     scan+(2*pair-1)*gap, scan+2*pair*gap
        mov     #scan+(2*pair-1)*gap-aim, aim
        rof
        jmz     paper, aim

        sne     empty, @aim     ; which of the two was it?
        add     #gap, aim
        sub     #60, aim
attack  mov     aim, @aim
        add     #4, aim
        djn     attack, #30

paper   spl     1
        spl     1
sheet   spl     @0, 2741
        mov     }sheet, >sheet
        mov     {sheet, <next
next    jmp     @0, 1217

aim     dat     0, 0
empty   dat     0, 0
        end     scan
