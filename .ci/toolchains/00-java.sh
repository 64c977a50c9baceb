command -v javac > /dev/null || install default-jdk-headless
command -v mvn > /dev/null || install maven
