#include "tests/harness/harness.h"

extern "C" {
#include "common/process_name.h"
#include "common/settings_file.h"
#include "common/text.h"
}

using testing::HasSubstr;

struct Parsed : settings {
    explicit Parsed(const Words &variables)
    {
        Words texts;
        std::vector<char *> environment;
        for (const std::string &variable : variables)
            texts.push_back(variable.rfind("VK_", 0) != 0 ? SETTING_PREFIX + variable : variable);
        for (std::string &text : texts)
            environment.push_back(text.data());
        environment.push_back(nullptr);
        settings_init(this);
        settings_read_environment(this, environment.data());
    }
    Parsed(const Parsed &) = delete;
    ~Parsed()
    {
        settings_finish(this);
    }

    std::string frames() const
    {
        std::string text;
        for (size_t i = 0; i < ranges[UNIT_FRAME].count; i++)
            text += range_name(UNIT_FRAME, ranges[UNIT_FRAME].items[i], false).text + std::string(";");
        return text;
    }

    std::string mistake() const
    {
        return mistakes.count ? mistakes.items[0].reason : "";
    }
};

TEST(Settings, Defaults)
{
    Parsed parsed({"VK_SQTT_CAPTURE=1", "FRAMES=", "DETAIL= \r"});
    EXPECT_EQ(parsed.mistake(), "");
    EXPECT_EQ(parsed.frames(), "");
    EXPECT_EQ(parsed.detail, DETAIL_INSTRUCTIONS);
    EXPECT_EQ(parsed.buffer_mib, 32u);
    EXPECT_EQ(parsed.hotkey.keysym, uint32_t{'c'});
    EXPECT_EQ(parsed.hotkey.modifiers, CHORD_CTRL | CHORD_ALT);
}

TEST(Settings, ListsAreTheSameHoweverTheyAreTyped)
{
    for (const char *typed : {"FRAMES=100,500-502", "FRAMES= 500 - 502 , 100 ,\r\n", "frames=100,100,0500-502",
                              "FRAMES=\"100,500-502\"", "FRAMES =100,500-502"})
        EXPECT_EQ(Parsed({typed}).frames(), "frame 100;frames 500-502;") << typed;
}

TEST(Settings, ABadListIsNamedAndCapturesNothing)
{
    std::string too_many = "1";
    for (int frame = 2; frame <= RANGES_MAX + 1; frame++)
        too_many += "," + std::to_string(frame);
    const std::pair<std::string, const char *> cases[] = {
        {"abc", "expected numbers"},   {" , ", "no item"},
        {"0", "starts at 1"},          {"5,100-", "both ends"},
        {"-5", "both ends"},           {"9-5", "as in 5-9"},
        {"1-5,5", "two items hold 5"}, {"5 6", "expected numbers"},
        {"1.5", "expected numbers"},   {"99999999999999999999", "expected numbers"},
        {too_many, "at most 10000"},
    };
    for (const auto &[typed, words] : cases) {
        Parsed parsed({"FRAMES=" + typed});
        EXPECT_THAT(parsed.mistake(), HasSubstr(words));
        EXPECT_EQ(parsed.frames(), "");
    }
}

TEST(Settings, MistakesNameTheNearestForm)
{
    EXPECT_THAT(Parsed({"OUTPUTDIR=x"}).mistake(), HasSubstr("nearest: VK_SQTT_CAPTURE_OUTPUT_DIR"));
    EXPECT_THAT(Parsed({"DISABLED=1"}).mistake(), HasSubstr("nearest: VK_SQTT_CAPTURE_DISABLE"));
    EXPECT_THAT(Parsed({"CLOCKS=peek"}).mistake(), HasSubstr("nearest: peak"));
    EXPECT_THAT(Parsed({"HOTKEY=Ctlr+C"}).mistake(), HasSubstr("nearest: Ctrl"));
    EXPECT_THAT(Parsed({"HOTKEY=F99"}).mistake(), HasSubstr("F1 to F24"));
    EXPECT_THAT(Parsed({"HOTKEY=A+B"}).mistake(), HasSubstr("one key"));
    EXPECT_THAT(Parsed({"HOTKEY=Ctrl"}).mistake(), HasSubstr("needs a key"));
    EXPECT_THAT(Parsed({"BUFFER_MIB=0"}).mistake(), HasSubstr("from 1 to 2000"));
    EXPECT_THAT(Parsed({"OUTPUT_NAME=../x"}).mistake(), HasSubstr("no slash"));
    EXPECT_THAT(Parsed({"OUTPUT_NAME={frames}"}).mistake(), HasSubstr("{frame}"));
    EXPECT_THAT(Parsed({"OUTPUT_NAME={pid"}).mistake(), HasSubstr("{pid}"));
}

TEST(Settings, ABadValueGivesWayToACautiousOne)
{
    Parsed parsed({"HOTKEY=Ctrl+C+", "DETAIL=all", "BUFFER_MIB=1e9", "OUTPUT_NAME={x}"});
    EXPECT_EQ(parsed.mistakes.count, 4u);
    EXPECT_EQ(parsed.hotkey.keysym, 0u);
    EXPECT_EQ(parsed.detail, DETAIL_TIMING);
    EXPECT_EQ(parsed.buffer_mib, 32u);
    EXPECT_STREQ(parsed.output_name, "{process}_{range}");
}

TEST(Settings, NamesAreExpandedAndStayShortAndPrintable)
{
    name_values values{"game\x1b\xff.exe", 42, UNIT_SUBMIT, {7, 9}, {}};
    values.time.tm_year = 127;
    values.time.tm_mday = 2;
    values.time.tm_hour = 13;
    char name[OUTPUT_NAME_MAX + 1];
    problem mistake;
    ASSERT_TRUE(name_template_expand(name, "{process} {PID} {range} {frame} {date} {time}", &values, &mistake));
    EXPECT_STREQ(name, "game??.exe 42 submits7-9 7 2027-01-02 13-00-00");

    std::string long_name(255, 'x');
    values.process = long_name.c_str();
    ASSERT_TRUE(name_template_expand(name, "{process}{process}", &values, &mistake));
    EXPECT_EQ(strlen(name), size_t{OUTPUT_NAME_MAX});
}

TEST(Settings, OnlyValidPrintableUtf8Survives)
{
    std::string text = "é€😀 \n\x7f \xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82";
    EXPECT_STREQ(text_make_printable(text.data()), "é€😀 ?? ?? ?? ??? ??");
}

TEST(Settings, MillisecondsTakeAPointAndNeverAComma)
{
    EXPECT_EQ(Parsed({"SLOWER_THAN_MS=33.3"}).slower_than_ns, 33300000u);
    EXPECT_EQ(Parsed({"SLOWER_THAN_MS=.5"}).slower_than_ns, 500000u);
    EXPECT_EQ(Parsed({"SLOWER_THAN_MS=16.66666666666666666666666"}).slower_than_ns, 16666666u);
    for (const char *typed : {"33,3", "0", ".", "1.2.3", "-1", "3600001", "1e3"}) {
        Parsed parsed({std::string("SLOWER_THAN_MS=") + typed});
        EXPECT_THAT(parsed.mistake(), HasSubstr("decimal point")) << typed;
        EXPECT_EQ(parsed.slower_than_ns, 0u);
    }
}

TEST(Settings, EachDefaultAndCautiousValueIsAGoodOne)
{
    for (const setting *entry = setting_table; entry < setting_table + setting_count; entry++)
        for (const char *value : {entry->standard, entry->cautious ? entry->cautious : ""})
            EXPECT_EQ(Parsed({entry->name + std::string("=") + value}).mistake(), "");
}

TEST(Settings, TheFileIsTheSameHoweverItIsSaved)
{
    Scratch scratch;
    auto read = [&](const std::string &content) {
        std::ofstream(scratch.path("file")) << content;
        Parsed parsed({});
        EXPECT_TRUE(settings_read_file(&parsed, scratch.path("file").c_str(), false));
        return parsed.frames() + parsed.label + parsed.mistake();
    };
    for (const char *content : {
             "sqtt_capture.frames = 5\nsqtt_capture.label = Pass#1\n",
             "\xef\xbb\xbfSQTT_CAPTURE.Frames=5\r\n\r\n\tsqtt_capture.label=\"Pass#1\"",
             "sqtt_capture.frames = 9\rother.frames = 7\rsqtt_capture.frames = 5 # checked\r#sqtt_capture.frames = 8\r"
             "sqtt_capture.label = Pass#1\r",
         })
        EXPECT_EQ(read(content), "frame 5;Pass#1") << content;
    EXPECT_THAT(read("sqtt_capture.frame = 5"),
                HasSubstr("file: sqtt_capture.frame=5: no such setting (nearest: FRAMES)"));
    EXPECT_EQ(read("sqtt_capture.label = \"Run #2\" # the second"), "Run #2");
    EXPECT_THAT(read("sqtt_capture.frames 5"), HasSubstr("expected NAME = VALUE"));
    EXPECT_THAT(read(std::string("\xff\xfes\0q\0", 6)), HasSubstr("must be UTF-8"));
    EXPECT_THAT(read(std::string((1 << 20) + 1, '\n')), HasSubstr("larger than 1 MiB"));
}

TEST(Settings, AProcessIsNamedWithOrWithoutItsFolderAndExe)
{
    for (const char *typed : {"game", "GAME.EXE", "/opt/Game.exe", "C:\\Program Files\\game"})
        EXPECT_TRUE(process_name_matches(typed, "Game.exe")) << typed;
    for (const char *typed : {"gam", "game.x86_64", "game/", "my game"})
        EXPECT_FALSE(process_name_matches(typed, "Game.exe")) << typed;
}

TEST(Settings, EachIsTheSameHoweverItIsTyped)
{
    const Words keeping_case{"LABEL=Pass 1", "TRIGGER_FILE=/a B", "PROCESS=Game", "OUTPUT_DIR=Out",
                             "OUTPUT_NAME=A{pid}"};
    Words all = keeping_case + Words{"SLOWER_THAN_MS=1.5",
                                     "MAX_CAPTURES=3",
                                     "QUIT_AFTER=yes",
                                     "HOTKEY=shift+f9",
                                     "DETAIL=waves",
                                     "BUFFER_MIB=7",
                                     "SHADER_ENGINES=0,2-3",
                                     "SIMD=auto",
                                     "CU=2",
                                     "FORMAT=rgp,att",
                                     "STREAM=on",
                                     "CLOCKS=standard",
                                     "LOG=debug"},
          messy;
    for (size_t i = 0; i < all.size(); i++) {
        std::string name = all[i].substr(0, all[i].find('=')), value = all[i].substr(name.size() + 1);
        std::transform(name.begin(), name.end(), name.begin(), ::tolower);
        if (i >= keeping_case.size())
            std::transform(value.begin(), value.end(), value.begin(), ::toupper);
        messy.push_back(name.append("= \xc2\xa0").append(value).append("\t \r"));
    }
    Parsed clean(all), typed(messy);
    EXPECT_EQ(clean.mistake() + typed.mistake(), "");
    auto bytes_of = [](const settings &parsed) {
        return std::string(reinterpret_cast<const char *>(&parsed), offsetof(settings, mistakes));
    };
    EXPECT_TRUE(bytes_of(typed) == bytes_of(clean));
}

TEST(Settings, ATildeNeedsAHome)
{
    const char *found = getenv("HOME");
    std::string home = found ? found : "";
    setenv("HOME", "/home/x", 1);
    EXPECT_STREQ(Parsed({"OUTPUT_DIR=~/out"}).output_dir, "/home/x/out");
    setenv("HOME", "", 1);
    EXPECT_THAT(Parsed({"OUTPUT_DIR=~/out"}).mistake(), HasSubstr("HOME, which is not set"));
    unsetenv("HOME");
    EXPECT_THAT(Parsed({"TRIGGER_FILE=~/shoot"}).mistake(), HasSubstr("HOME, which is not set"));
    setenv("HOME", home.c_str(), 1);
}
