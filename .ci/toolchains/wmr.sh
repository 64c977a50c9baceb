command -v g++ > /dev/null || install g++
command -v racket > /dev/null || install racket
command -v go > /dev/null || install golang-go
