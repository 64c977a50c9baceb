(define (mapper line rest)
  (for-each (lambda (word) (wmr-emit word 1))
            (remove string-null? (wmr-split line))))
