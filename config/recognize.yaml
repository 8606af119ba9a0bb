# Parameters of the two nodes, at their defaults. Copy this file, change what you need, and give
# it as `params_file:=` or `--params-file`. An explicit argument beats the file. These sections
# can also go into your robot's own parameter file.

/**/skeleton_features:
  ros__parameters:
    # azure, zed, yolo, tf, pose_array, marker_array or point_cloud. With `auto` and no topic,
    # the node takes the only skeleton topic that there is, and says which.
    driver: auto
    topic: ""
    # true has lost skeletons sent again, but matches only a reliable publisher.
    reliable: false

    # The order of the joints: a built-in layout, or a YAML file of your own.
    layout: auto
    # Where x, y and z point: body, optical, kinect, openni, opengl, or such as right,down,forward.
    axes: auto
    # For `bag:=` a file that has no times: its frames a second. 0 is its format's usual rate.
    file_rate: 0.0
    start: 0.0
    end: 0.0
    # `skel-action doctor` tells whether these four are needed.
    mirrored: false
    swap_sides: false
    camera_roll: 0.0   # degrees; 180 is upside down
    camera_pitch: 0.0  # degrees, looking down
    # A TF frame with z up, such as base_link, for gravity and positions.
    target_frame: ""

    max_people: 32
    # For a camera that never sees knees and feet.
    ignore_legs: false

/**/action_classifier:
  ros__parameters:
    # The launch file and `skel-action run` give these four to both nodes.
    model: bundled
    method: auto     # fused, ammd or tensor; `auto` is the model's own
    autostart: true  # false waits for a lifecycle manager
    max_age: 0.5     # seconds of extra delay, beyond which a frame starts no action

    # A folder for the seconds around each event, for `skel-action review`. It records people.
    keep_events: ""
    keep_events_mb: 100.0  # the oldest go first

    # These, and `model`, can change while running: ros2 param set /action_classifier NAME VALUE
    # Higher misses fewer actions and risks more false ones.
    sensitivity: 0.5
    # The same for single actions, such as [wave=0.7, point=0.3].
    sensitivities: ""
    # The only labels to publish, such as [wave, hand_clap]. Empty means all.
    actions: ""
    # Whose actions count: all, nearest or one track id.
    attend: all
    max_range: 0.0           # metres; 0 is no limit
    max_facing_angle: 180.0  # degrees from facing the camera
