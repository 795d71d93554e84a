title: Chinese word segmentation with spacy_greedycws
description: >-
  `spacy project run train` trains on a small sample, offline. `spacy project assets` fetches the corpora of
  the SIGHAN Bakeoff 2005 (Emerson 2005), which are for non-commercial research only, as is a model trained on them.

# Set these after the directory argument: spacy project run train . --vars.corpus pku
vars:
  corpus: sample  # sample, pku, msr, cityu, as, or a name for your own
  data: assets  # a directory with training/<corpus>_training.* and gold/<corpus>_test_gold.*, or one corpus file
  format: auto  # text, jsonl, pos, columns, bmes, conllu or spacy, if the file's suffix is ambiguous
  encoding: utf-8
  config: cascade  # a file in configs/
  base: none  # a model to continue from: a directory, or default
  refit: true  # whether to fit again with the development lines
  # More config settings, such as "training.max_epochs=5 paths.word_lists=[names.txt, places.txt]".
  # spaCy cannot pass on a double quote inside a variable: where a value needs quotes, use single ones.
  overrides: ""
  text: corpus/text  # a directory of raw .txt or .txt.gz files, for distil and reproduce
  lists: corpus/lists  # the directory of word lists that docs/distilling.md describes, for distil and teach
  gold: corpus/gsdsimp-train.conllu  # the training part of UD Chinese GSDSimp, for teach
  names: none  # gold names in JSON Lines, for teach
  initial: none  # a teacher for teach to continue from, in place of its first stage: a directory, or default
  teacher: default  # the bundled teacher, or a directory that teach wrote
  build: wheel  # what the package step builds: wheel, sdist or none
  source: https://raw.githubusercontent.com/yuikns/icwb2-data/873a51fa6234c644126d2f2c5c603a97809d2e49

directories: [corpus, training, metrics, packages]

assets:
  - dest: assets/training/pku_training.utf8
    url: ${vars.source}/training/pku_training.utf8
    description: PKU training text, for non-commercial research only
  - dest: assets/gold/pku_test_gold.utf8
    url: ${vars.source}/gold/pku_test_gold.utf8
    description: PKU test text, for non-commercial research only
  - dest: assets/training/msr_training.utf8
    url: ${vars.source}/training/msr_training.utf8
    description: MSR training text, for non-commercial research only
  - dest: assets/gold/msr_test_gold.utf8
    url: ${vars.source}/gold/msr_test_gold.utf8
    description: MSR test text, for non-commercial research only
  - dest: assets/training/cityu_training.utf8
    url: ${vars.source}/training/cityu_training.utf8
    description: CityU training text, for non-commercial research only
  - dest: assets/gold/cityu_test_gold.utf8
    url: ${vars.source}/gold/cityu_test_gold.utf8
    description: CityU test text, for non-commercial research only
  - dest: assets/training/as_training.utf8
    url: ${vars.source}/training/as_training.utf8
    description: AS training text, for non-commercial research only
  - dest: assets/gold/as_testing_gold.utf8
    url: ${vars.source}/gold/as_testing_gold.utf8
    description: AS test text, for non-commercial research only

workflows:
  train: [convert, fit, evaluate]
  distil: [label, fit-student]
  reproduce: [pretrain, experiments]

commands:
  - name: verify
    help: Check the downloaded Bakeoff files against the hashes of the official ones.
    script:
      - python scripts/workflow.py verify

  - name: convert
    help: Verify the corpus and convert it to Docs. The last 10% of its lines are the development set.
    script:
      - python scripts/workflow.py convert "${vars.corpus}" "${vars.data}" "${vars.format}" "${vars.encoding}"
    outputs:
      - corpus/${vars.corpus}/train.spacy
      - corpus/${vars.corpus}/dev.spacy
    no_skip: true

  - name: fit
    help: Train a model, showing its development F1.
    script:
      - python scripts/workflow.py fit "${vars.corpus}" "${vars.config}" "${vars.base}" "${vars.refit}" -- "${vars.overrides}"
    deps:
      - corpus/${vars.corpus}/train.spacy
      - corpus/${vars.corpus}/dev.spacy
      - configs/${vars.config}.cfg
    outputs:
      - training/${vars.corpus}/${vars.config}/model-best
    no_skip: true  # it also reads the base model and the files that the config names, which deps cannot list

  - name: evaluate
    help: Score the model on the raw test text. The scores and a report of the errors go to metrics/.
    script:
      - python scripts/workflow.py evaluate "${vars.corpus}" "${vars.config}"
    deps:
      - training/${vars.corpus}/${vars.config}/model-best
    no_skip: true

  - name: package
    help: Build a wheel in packages/ that spacy.load opens by name. It needs `pip install build`.
    script:
      - python -m spacy package "training/${vars.corpus}/${vars.config}/model-best" packages --name "${vars.corpus}_${vars.config}" --version 1.0.0 --build "${vars.build}" --force
    deps:
      - training/${vars.corpus}/${vars.config}/model-best
    no_skip: true

  - name: teach
    help: Train a teacher into training/teacher. The package has one, so distil does not need this step.
    script:
      - python -m scripts.distillation teach configs/distil.cfg "${vars.text}" "${vars.lists}" "${vars.gold}" training/teacher --names "${vars.names}" --initial "${vars.initial}"
    no_skip: true

  - name: label
    help: Write the student's corpus, from the stored labels or else the teacher. It needs the distil extra, and resumes.
    script:
      - python -m scripts.distillation label configs/distil.cfg "${vars.text}" "${vars.lists}" corpus/distil --teacher "${vars.teacher}"
    no_skip: true

  - name: fit-student
    help: Train a cascade on those labels, as the bundled model was trained.
    script:
      - >-
        python -m spacy_greedycws train corpus/distil/train.txt --dev corpus/distil/dev.txt --format text
        --config configs/distil.cfg --output training/distil --overwrite
    deps: [corpus/distil/train.txt]
    outputs: [training/distil/model-best]
    no_skip: true

  - name: bundle
    help: Make the student the package's default model, with the licence and attributions of that model's card.
    script:
      - python scripts/workflow.py bundle training/distil
    deps: [training/distil/model-best]
    no_skip: true

  - name: pretrain
    help: Train character embeddings on raw text.
    script:
      - python -m experiments.character_vectors "${vars.text}" training/characters.txt
    deps: ["${vars.text}", experiments/character_vectors.py]
    outputs: [training/characters.txt]

  - name: experiments
    help: Run the experiments of Cai et al. 2017, two at a time. It resumes an interrupted run.
    script:
      - python -m experiments.reproduce "${vars.data}" training/characters.txt
    deps: [training/characters.txt]
    no_skip: true
