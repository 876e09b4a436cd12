# Applies the reviewed rollout in plan.json, with one job for each cluster and one matrix for each wave.
# Copy it to .github/workflows. docs/automation.md explains the identity and the variables.
name: rollout

on: workflow_dispatch

permissions:
  contents: read
  id-token: write

env:
  AZURE_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
  AZURE_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}

jobs:
  wave-1:
    runs-on: ubuntu-latest
    environment: staging
    env: {WAVE: 1}
    strategy:
      fail-fast: false # a failure must not cancel another cluster's rotation
      matrix:
        cluster: [shop-staging]
    steps: &apply
      - uses: actions/checkout@v4
      - name: Install akspool
        env:
          GH_TOKEN: ${{ github.token }}
          REPOSITORY: ${{ vars.AKSPOOL_REPOSITORY }}
          VERSION: ${{ vars.AKSPOOL_VERSION }}
        run: |
          gh release download "$VERSION" --repo "$REPOSITORY" --pattern '*_linux_amd64.tar.gz' --output - | tar -xz -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/akspool_${VERSION}_linux_amd64" >> "$GITHUB_PATH"
      - name: Apply
        env:
          CLUSTER: ${{ matrix.cluster }}
        # With exec, cancelling the job reaches akspool, which then pauses.
        run: exec akspool apply plan.json --only "$CLUSTER" --confirm "$CLUSTER" --approve "$WAVE" --max-wait 2h --report report.md --yes
      - name: Show the report
        if: always() && hashFiles('report.md') != ''
        run: cat report.md >> "$GITHUB_STEP_SUMMARY"

  wave-2:
    needs: wave-1
    runs-on: ubuntu-latest
    environment: production # its required reviewers approve the wave
    env: {WAVE: 2}
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        cluster: [shop-prod-weu, shop-prod-eus]
    steps: *apply
