command -v ip > /dev/null || install iproute2
