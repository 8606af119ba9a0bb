name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wheels:
    name: No ROS installation
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: make demo
      # As root, for apt and for the tests that make network namespaces.
      - run: sudo env "PATH=$PATH" .ci/run

  # The steps of docs/install.md, as root.
  ros:
    name: ${{ matrix.ros }}, ${{ matrix.rmw }}, ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    container: ros:${{ matrix.ros }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - {ros: humble, rmw: fastrtps, runner: ubuntu-24.04}
          - {ros: humble, rmw: cyclonedds, runner: ubuntu-24.04, flags: --symlink-install}
          - {ros: jazzy, rmw: fastrtps, runner: ubuntu-24.04, flags: --symlink-install}
          - {ros: jazzy, rmw: cyclonedds, runner: ubuntu-24.04}
          - {ros: jazzy, rmw: fastrtps, runner: ubuntu-24.04-arm}
          - {ros: kilted, rmw: fastrtps, runner: ubuntu-24.04}
          - {ros: kilted, rmw: zenoh, runner: ubuntu-24.04}
          - {ros: lyrical, rmw: fastrtps, runner: ubuntu-24.04}
          - {ros: lyrical, rmw: zenoh, runner: ubuntu-24.04}
    env:
      DEBIAN_FRONTEND: noninteractive
      RMW_IMPLEMENTATION: rmw_${{ matrix.rmw }}_cpp
    steps:
      - uses: actions/checkout@v7
        with:
          path: src/skel_action_ros

      - name: Install
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          apt-get update
          apt-get install -y python3-pip "ros-$ROS_DISTRO-rmw-${{ matrix.rmw }}-cpp"
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y
          make -C src/skel_action_ros venv
          colcon build ${{ matrix.flags }}
          source install/setup.bash
          skel-action warm

      - name: Check the installed package
        run: |
          source install/setup.bash
          ros2 run skel_action_ros skel-action doctor --seconds 0
          ros2 launch skel_action_ros recognize.launch.py --show-args

      - name: Play a bag through ros2 launch
        run: |
          source install/setup.bash
          if [ "$RMW_IMPLEMENTATION" = rmw_zenoh_cpp ]; then
            ros2 run rmw_zenoh_cpp rmw_zenohd >router.log 2>&1 &
          fi
          src/skel_action_ros/.venv/bin/python - <<'END'
          from skel_action_ros.io.recordings import write_recordings
          from skel_action_ros.synthetic import script

          write_recordings([script(3 * ["wave"], pause=3.0)], "waving")
          END
          timeout 120 ros2 topic echo --once /action std_msgs/msg/String &
          listener=$!
          timeout 120 ros2 launch skel_action_ros recognize.launch.py bag:=waving
          wait "$listener"

      # The tests never use Zenoh, whose router may lead off the machine.
      - name: Test
        if: matrix.rmw != 'zenoh'
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          make -C src/skel_action_ros test demo
