;redcode-94
;name Filing
;author ferromars
;strategy Imp. It copies itself one cell ahead and steps onto the copy, so it
;strategy crawls round the whole core. It seldom wins: whoever it runs over
;strategy becomes an imp too.
;assert 1

crawl   mov     crawl, crawl+1
        end     crawl
