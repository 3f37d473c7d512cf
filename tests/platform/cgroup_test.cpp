#include <bobbin/detail/cpu/budget.hpp>
#include <bobbin/detail/platform/cgroup.hpp>

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "platform/fixture_root.hpp"

namespace {

using bobbin::detail::no_cpu_quota;

std::string mount(const std::string& top_group, const std::string& directory,
                  const std::string& file_system) {
  return "31 24 0:27 " + top_group + ' ' + directory + " rw,nosuid shared:9 master:2 - " +
         file_system + '\n';
}

std::string v2_mount(const std::string& top_group = "/", const std::string& directory = "/cg") {
  return mount(top_group, directory, "cgroup2 cgroup2 rw,nsdelegate");
}

std::string v1_mounts(const std::string& top_group = "/") {
  return mount(top_group, "/cg/cpuset", "cgroup cgroup rw,cpuset") +
         mount(top_group, "/cg/cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct");
}

class Cgroup : public testing::Test {
 protected:
  void set_process(const std::string& groups, const std::string& mounts) const {
    root_.write("/proc/self/cgroup", groups);
    root_.write("/proc/self/mountinfo", mount("/", "/", "ext4 /dev/vda rw") + mounts);
  }

  void set_v2_quota(const std::string& directory, const std::string& text) const {
    root_.write(directory + "/cpu.max", text);
  }

  void set_v1_quota(const std::string& directory, const std::string& quota,
                    const std::string& period = "100000") const {
    root_.write(directory + "/cpu.cfs_quota_us", quota + '\n');
    root_.write(directory + "/cpu.cfs_period_us", period + '\n');
  }

  [[nodiscard]] std::uint64_t quota() const { return bobbin::detail::read_cpu_quota(root_.path()); }

 private:
  bobbin::test::fixture_root root_;
};

TEST_F(Cgroup, NoFilesMeanNoQuota) {
  EXPECT_EQ(quota(), no_cpu_quota);
  set_process("0::/app\n", v2_mount());
  EXPECT_EQ(quota(), no_cpu_quota);
}

TEST_F(Cgroup, ARecentQuotaIsNeverASecondOld) {
  using std::chrono::milliseconds;
  bobbin::detail::recent_quota recent;
  const auto read = [this] { return quota(); };
  set_process("0::/app\n", v2_mount());
  set_v2_quota("/cg/app", "300000 100000\n");
  EXPECT_EQ(recent.get(milliseconds(0), read), 3U);
  set_v2_quota("/cg/app", "max 100000\n");
  EXPECT_EQ(recent.get(milliseconds(999), read), 3U);
  EXPECT_EQ(recent.get(milliseconds(1000), read), UINT32_MAX);
}

TEST_F(Cgroup, MaxAndMinusOneMeanNoQuota) {
  set_process("3:cpu,cpuacct:/app\n0::/app\n", v1_mounts() + v2_mount("/", "/cg/unified"));
  set_v1_quota("/cg/cpu,cpuacct/app", "-1");
  set_v2_quota("/cg/unified/app", "max 100000\n");
  EXPECT_EQ(quota(), no_cpu_quota);
}

TEST_F(Cgroup, QuotaIsRoundedUpToWholeCpus) {
  set_process("0::/app\n", v2_mount());
  set_v2_quota("/cg/app", "50000 100000\n");
  EXPECT_EQ(quota(), 1U);
  set_v2_quota("/cg/app", "200000 100000\n");
  EXPECT_EQ(quota(), 2U);
  set_v2_quota("/cg/app", "200001 100000\n");
  EXPECT_EQ(quota(), 3U);
  set_v2_quota("/cg/app", "18446744073709551615 2\n");
  EXPECT_EQ(quota(), std::uint64_t{1} << 63U);
}

TEST_F(Cgroup, TightestAncestorBindsInVersion2) {
  set_process("0::/a/b/c\n", v2_mount());
  set_v2_quota("/cg/a", "800000 100000\n");
  set_v2_quota("/cg/a/b", "300000 100000\n");
  set_v2_quota("/cg/a/b/c", "max 100000\n");
  set_v2_quota("/cg/a/sibling", "100000 100000\n");
  set_v2_quota("/cg/a/b/c/child", "100000 100000\n");
  EXPECT_EQ(quota(), 3U);
}

TEST_F(Cgroup, TightestAncestorBindsInVersion1) {
  set_process("5:cpuset:/other\n3:cpu,cpuacct:/a/b\n", v1_mounts());
  set_v1_quota("/cg/cpu,cpuacct/a", "125000", "50000");
  set_v1_quota("/cg/cpu,cpuacct/a/b", "-1");
  set_v1_quota("/cg/cpu,cpuacct/other", "100000");
  set_v1_quota("/cg/cpuset/a/b", "100000");
  EXPECT_EQ(quota(), 3U);
}

TEST_F(Cgroup, EachVersionUsesItsOwnGroupOnAHybridSystem) {
  set_process("3:cpu,cpuacct:/old\n0::/new\n", v1_mounts() + v2_mount("/", "/cg/unified"));
  set_v1_quota("/cg/cpu,cpuacct/old", "400000");
  set_v1_quota("/cg/cpu,cpuacct/new", "100000");
  EXPECT_EQ(quota(), 4U);
  set_v2_quota("/cg/unified/new", "200000 100000\n");
  EXPECT_EQ(quota(), 2U);
}

TEST_F(Cgroup, ContainerWithItsOwnNamespaceFindsTheQuotaAtTheMountPoint) {
  set_process("0::/\n", v2_mount());
  set_v2_quota("/cg", "150000 100000\n");
  EXPECT_EQ(quota(), 2U);
}

TEST_F(Cgroup, ContainerThatSeesTheHostsGroupNamesFindsItsQuota) {
  set_process("3:cpu,cpuacct:/docker/f00/job\n", v1_mounts("/docker/f00"));
  set_v1_quota("/cg/cpu,cpuacct", "400000");
  EXPECT_EQ(quota(), 4U);
  set_v1_quota("/cg/cpu,cpuacct/job", "50000");
  EXPECT_EQ(quota(), 1U);
}

TEST_F(Cgroup, MountOfAnotherGroupIsIgnored) {
  set_v2_quota("/cg", "100000 100000\n");
  set_process("0::/application\n", v2_mount("/app"));
  EXPECT_EQ(quota(), no_cpu_quota);
  set_process("0::/../elsewhere\n", v2_mount());
  EXPECT_EQ(quota(), no_cpu_quota);
}

TEST_F(Cgroup, PathsMayHoldSpacesColonsAndBackslashes) {
  set_process("0::/a\\x2db/pod:7\n", v2_mount("/a\\134x2db", "/control\\040groups"));
  set_v2_quota("/control groups/pod:7", "500000 100000\n");
  EXPECT_EQ(quota(), 5U);
}

TEST_F(Cgroup, MountIsFoundAfterThousandsOfOthers) {
  std::string mounts;
  for (int i = 0; i < 3000; ++i) mounts += mount("/", "/run/x", "tmpfs cgroup2 rw,cpu");
  set_process("0::/\n", mounts + v2_mount());
  set_v2_quota("/run/x", "100000 100000\n");
  set_v2_quota("/cg", "600000 100000\n");
  EXPECT_EQ(quota(), 6U);
}

TEST_F(Cgroup, MalformedQuotaLeavesTheParentsInForce) {
  set_process("0::/app\n", v2_mount());
  set_v2_quota("/cg", "700000 100000\n");
  for (const char* text : {"", "\n", "100000", "100000 0", "0 100000", "-5 100000", "1e5 100000",
                           "100000 100000 1", "99999999999999999999999 100000"}) {
    set_v2_quota("/cg/app", text);
    EXPECT_EQ(quota(), 7U) << text;
  }
}

TEST_F(Cgroup, MalformedLinesAreSkipped) {
  const std::string junk = "\n:\n0\n0::\n0::app\n - \n1 2 3\n1 2 3 \\ \\9 - cgroup2\n";
  set_process(junk + "0::/app", junk + v2_mount());
  set_v2_quota("/cg/app", "200000 100000\n");
  EXPECT_EQ(quota(), 2U);
}

}  // namespace
