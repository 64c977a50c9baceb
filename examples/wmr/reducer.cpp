class reducer {
public:
    void reduce(std::string word, wmr::datastream counts) {
        long total = 0;
        while (!counts.eof()) {
            long count;
            counts >> count;
            total += count;
        }
        wmr::emit(word, total);
    }
};
