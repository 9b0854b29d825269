;redcode-94
;name Leech
;author ferromars
;strategy Vampire. Its bombs are "fangs": jumps into a pit. An enemy process that
;strategy runs one is trapped there, where it breeds, starves its fellows of turns,
;strategy and clears the core for its captor, until the clear reaches the pit.
;assert CORESIZE == 8000

; A multiple of 10, so that no fang lands on these nine cells.
step    equ     2930

bite    spl     #-step, step    ; moves the fang's aim, and keeps it jumping to the pit
        add.f   bite, fang
        mov     fang, @fang
        jmp     -2
fang    jmp     pit-5, 5

pit     spl     1
        mov     ash, <bite-2
        jmp     pit
ash     dat     0, 0
        end     bite
