// Calls a C++ mapper or reducer, whose source is program.cpp. WMR_CLASS and WMR_METHOD name it.
#include "wmr.hpp"

#if WMR_GENERATION == 1
using namespace std;
using wmr_values = WmrIterator;
#else
using std::string, std::vector;
using wmr_values = wmr::datastream;
#endif

#include "program.cpp"

int main() {
    WMR_CLASS wmr_instance{};
    wmr_text key_text;
    std::string key;
#ifdef WMR_MAPPER
    wmr_text value_text;
    std::string value;
    while (wmr_next_line(&key_text, &value_text)) {
        key.assign(key_text.data, key_text.size);
        value.assign(value_text.data, value_text.size);
        wmr_instance.WMR_METHOD(key, value);
    }
#else
    while (wmr_next_key(&key_text)) {
        wmr::internal::values.key = key.assign(key_text.data, key_text.size);
        wmr::internal::values.advance();
        wmr_values values;
        wmr_instance.WMR_METHOD(key, values);
    }
#endif
}
