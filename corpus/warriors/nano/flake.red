;redcode-nano
;name Flake
;author ferromars
;strategy Paper. Three processes in step copy three cells, and then each copy does the
;strategy same. The parents start their copy once more before they end.
;assert CORESIZE == 80

        spl     1
        mov     -1, 0           ; turns into a SPL after one use, which makes three
sheet   spl     @0, 23
        mov     }sheet, >sheet
        spl     sheet+23, <-17
