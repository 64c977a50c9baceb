command -v bwrap > /dev/null || install bubblewrap
command -v chromium > /dev/null || install chromium
