class mapper {
public:
    void map(std::string line, std::string) {
        for (const std::string &word : wmr::utility::split_multi(line, " ")) wmr::emit(word, 1);
    }
};
