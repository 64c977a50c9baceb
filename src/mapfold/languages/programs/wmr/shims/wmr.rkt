#lang racket/base
;; What a WebMapReduce program in Scheme sees, beyond Racket and SRFI 1, 13 and 41.

(require (for-syntax racket/base) (only-in racket/list take drop) (only-in racket/string string-join))

(provide wmr-emit wmr-split make-kv-pair kv-key kv-value wmr-line
         (rename-out [call-on-line #%app] [if-with-optional-else if]))

;; Taken before the task sends what the user prints to standard error.
(define pairs-port (current-output-port))

(define (wmr-emit key value)
  (display key pairs-port)
  (write-char #\tab pairs-port)
  (display value pairs-port)
  (newline pairs-port))

(define patterns (make-hash))

(define (wmr-split text [delimiter " +"] [most #f])
  (define pattern
    (if (string? delimiter) (hash-ref! patterns delimiter (lambda () (regexp delimiter))) delimiter))
  (define pieces (regexp-split pattern text))
  (if (and most (> (length pieces) most))
      (append (take pieces (sub1 most)) (list (string-join (drop pieces (sub1 most)))))
      pieces))

(define make-kv-pair list)
(define kv-key car)
(define kv-value cadr)

;; Racket's own traces give only where a function starts, so each call marks its line. Tail calls stay so.
(define wmr-line (make-continuation-mark-key))

(define-syntax (call-on-line form)
  (syntax-case form ()
    [(_) #''()]
    [(_ . parts) #`(with-continuation-mark wmr-line #,(syntax-line form) #,(syntax/loc form (#%app . parts)))]))

(define-syntax (if-with-optional-else form)
  (syntax-case form ()
    [(_ test then) (syntax/loc form (when test then))]
    [(_ . parts) (syntax/loc form (if . parts))]))
