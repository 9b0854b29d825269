;redcode-nano
;name Grain
;author ferromars
;strategy Stone. It throws a DAT on every fifth cell, and fits between two of them.
;assert CORESIZE == 80

throw   add     #35, aim
        mov     aim, @aim
        jmp     throw
aim     dat     0, 1
