# The joint order of each tracker. docs/cameras.md explains the keys.

skeleton:  # the package's own; also the order of OpenNI's ROS tracker
  axes: body
  joints: [head, neck, torso, left_shoulder, left_elbow, left_hand,
           right_shoulder, right_elbow, right_hand, left_hip, left_knee, left_foot,
           right_hip, right_knee, right_foot]

azure_32: &azure
  axes: optical
  joints: [pelvis, spine_navel, spine_chest, neck,
           left_clavicle, left_shoulder, left_elbow, left_wrist, left_hand, left_hand_tip,
           left_thumb,
           right_clavicle, right_shoulder, right_elbow, right_wrist, right_hand, right_hand_tip,
           right_thumb,
           left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot, head, nose, left_eye, left_ear, right_eye, right_ear]
  map:
    neck: left_clavicle + right_clavicle
    torso: spine_navel + spine_chest

azure_26:
  <<: *azure
  joints: [pelvis, spine_navel, spine_chest, neck,
           left_clavicle, left_shoulder, left_elbow, left_wrist,
           right_clavicle, right_shoulder, right_elbow, right_wrist,
           left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot, head, nose, left_eye, left_ear, right_eye, right_ear]

zed_18:  # OpenPose's order
  axes: body
  joints: [nose, neck, right_shoulder, right_elbow, right_wrist,
           left_shoulder, left_elbow, left_wrist, right_hip, right_knee, right_ankle,
           left_hip, left_knee, left_ankle, right_eye, left_eye, right_ear, left_ear]

zed_34:
  <<: *azure
  axes: body
  joints: [pelvis, spine_navel, spine_chest, neck,
           left_clavicle, left_shoulder, left_elbow, left_wrist, left_hand, left_hand_tip,
           left_thumb,
           right_clavicle, right_shoulder, right_elbow, right_wrist, right_hand, right_hand_tip,
           right_thumb,
           left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot, head, nose, left_eye, left_ear, right_eye, right_ear, left_heel, right_heel]

zed_38:
  axes: body
  joints: [pelvis, spine_1, spine_2, spine_3, neck, nose, left_eye, right_eye, left_ear, right_ear,
           left_clavicle, right_clavicle, left_shoulder, right_shoulder, left_elbow, right_elbow,
           left_wrist, right_wrist, left_hip, right_hip, left_knee, right_knee,
           left_ankle, right_ankle, left_big_toe, right_big_toe, left_small_toe, right_small_toe,
           left_heel, right_heel, left_thumb, right_thumb, left_index, right_index,
           left_middle, right_middle, left_pinky, right_pinky]
  map:
    neck: left_clavicle + right_clavicle
    torso: [left_shoulder + right_shoulder + left_hip + right_hip, spine_2]

coco_17:
  axes: body
  joints: [nose, left_eye, right_eye, left_ear, right_ear, left_shoulder, right_shoulder,
           left_elbow, right_elbow, left_wrist, right_wrist, left_hip, right_hip,
           left_knee, right_knee, left_ankle, right_ankle]
  map:
    # Depth is read at each pixel, and an ear's is often that of the wall behind it.
    head: [nose, left_eye + right_eye]

mediapipe:
  axes: optical
  joints: [nose, left_eye_inner, left_eye, left_eye_outer, right_eye_inner, right_eye,
           right_eye_outer, left_ear, right_ear, left_mouth, right_mouth,
           left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist, right_wrist,
           left_pinky, right_pinky, left_index, right_index, left_thumb, right_thumb,
           left_hip, right_hip, left_knee, right_knee, left_ankle, right_ankle,
           left_heel, right_heel, left_toe, right_toe]

kinect_v1:
  axes: kinect
  joints: [hip_center, spine, shoulder_center, head,
           left_shoulder, left_elbow, left_wrist, left_hand,
           right_shoulder, right_elbow, right_wrist, right_hand,
           left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot]

kinect_v2:
  axes: kinect
  joints: [spine_base, spine_mid, neck, head, left_shoulder, left_elbow, left_wrist, left_hand,
           right_shoulder, right_elbow, right_wrist, right_hand,
           left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot, spine_shoulder, left_hand_tip, left_thumb, right_hand_tip, right_thumb]
  map:
    neck: [left_shoulder + right_shoulder, spine_shoulder]
    torso: [left_shoulder + right_shoulder + left_hip + right_hip, spine_mid]

openni:  # NiTE 2, whose left joints are at negative x in somebody who faces the camera
  axes: kinect
  joints: [head, neck, left_shoulder, right_shoulder, left_elbow, right_elbow,
           left_hand, right_hand, torso, left_hip, right_hip, left_knee, right_knee,
           left_foot, right_foot]

nuitrack:  # as it is by default, with DepthProvider.Mirror off
  axes: openni
  joints: [null, head, neck, torso, waist,
           left_collar, left_shoulder, left_elbow, left_wrist, left_hand, null,
           right_collar, right_shoulder, right_elbow, right_wrist, right_hand, null,
           left_hip, left_knee, left_ankle, null, right_hip, right_knee, right_ankle, null]
  map:
    neck: [left_shoulder + right_shoulder, left_collar]

body_25:  # OpenPose
  axes: optical
  joints: [nose, neck, right_shoulder, right_elbow, right_wrist,
           left_shoulder, left_elbow, left_wrist, mid_hip, right_hip, right_knee, right_ankle,
           left_hip, left_knee, left_ankle, right_eye, left_eye, right_ear, left_ear,
           left_big_toe, left_small_toe, left_heel, right_big_toe, right_small_toe, right_heel]

h36m_17:  # Human3.6M, and the networks that lift 2D poses to it
  axes: body
  joints: [pelvis, right_hip, right_knee, right_ankle, left_hip, left_knee, left_ankle,
           spine, thorax, nose, head, left_shoulder, left_elbow, left_wrist,
           right_shoulder, right_elbow, right_wrist]
  map:
    head: [nose + head, nose]  # its head is the crown

smpl_24:
  axes: opengl
  joints: [pelvis, left_hip, right_hip, spine_1, left_knee, right_knee, spine_2,
           left_ankle, right_ankle, spine_3, left_foot, right_foot, neck, left_collar, right_collar,
           head, left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist, right_wrist,
           left_hand, right_hand]
  map:
    neck: [left_shoulder + right_shoulder, neck]

smpl_22:  # without the hands, as in SMPL-X and HumanML3D
  axes: opengl
  joints: [pelvis, left_hip, right_hip, spine_1, left_knee, right_knee, spine_2,
           left_ankle, right_ankle, spine_3, left_foot, right_foot, neck, left_collar, right_collar,
           head, left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist, right_wrist]
  map:
    neck: [left_shoulder + right_shoulder, neck]
