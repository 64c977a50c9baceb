(define (reducer word counts)
  (wmr-emit word (stream-fold (lambda (total count) (+ total (string->number count))) 0 counts)))
