package sveltos

// helmChart is an element of helmCharts. See constraints for the tags.
type helmChart struct {
	ReleaseNamespace string      `json:"releaseNamespace" crd:"required nonEmpty"`
	ReleaseName      string      `json:"releaseName" crd:"required nonEmpty"`
	RepositoryURL    string      `json:"repositoryURL" crd:"nonEmpty"`
	RepositoryName   string      `json:"repositoryName"`
	ChartName        string      `json:"chartName"`
	ChartVersion     string      `json:"chartVersion"`
	HelmChartAction  string      `json:"helmChartAction" crd:"enum=Install,Uninstall default=Install"`
	Values           string      `json:"values"`
	ValuesFrom       []sourceRef `json:"valuesFrom"`
	Options          helmOptions `json:"options"`

	RegistryCredentialsConfig struct {
		Credentials           secretRef `json:"credentials"`
		Key                   string    `json:"key"`
		CA                    secretRef `json:"ca"`
		InsecureSkipTLSVerify bool      `json:"insecureSkipTLSVerify"`
		PlainHTTP             bool      `json:"plainHTTP"`
	} `json:"registryCredentialsConfig"`
	SignatureVerification struct {
		Provider          string    `json:"provider" crd:"required enum=PublicKey,Keyless"`
		SecretRef         secretRef `json:"secretRef"`
		MatchOIDCIdentity []struct {
			Issuer  string `json:"issuer" crd:"required nonEmpty"`
			Subject string `json:"subject" crd:"required nonEmpty"`
		} `json:"matchOIDCIdentity"`
	} `json:"signatureVerification"`
	ProvenanceVerification struct {
		KeyringSecretRef secretRef `json:"keyringSecretRef" crd:"required"`
	} `json:"provenanceVerification"`
}

type helmOptions struct {
	Atomic                   bool              `json:"atomic"`
	DependencyUpdate         bool              `json:"dependencyUpdate"`
	Description              string            `json:"description"`
	DisableHooks             bool              `json:"disableHooks"`
	DisableOpenAPIValidation bool              `json:"disableOpenAPIValidation"`
	EnableClientCache        bool              `json:"enableClientCache"`
	Labels                   map[string]string `json:"labels"`
	PassCredentialsAll       bool              `json:"passCredentialsAll"`
	PostRenderStrategy       string            `json:"postRenderStrategy" crd:"enum=combined,separate,nohooks"`
	RunTests                 bool              `json:"runTests"`
	SkipCRDs                 bool              `json:"skipCRDs"`
	SkipSchemaValidation     bool              `json:"skipSchemaValidation"`
	Timeout                  duration          `json:"timeout"`
	Wait                     bool              `json:"wait"`
	WaitForJobs              bool              `json:"waitForJobs"`

	InstallOptions struct {
		CreateNamespace                 bool  `json:"createNamespace" crd:"default=true"`
		DisableHooks                    bool  `json:"disableHooks"`
		RecoverAfterConsecutiveFailures int64 `json:"recoverAfterConsecutiveFailures" crd:"default=5"`
		Replace                         bool  `json:"replace" crd:"default=true"`
		TakeOwnership                   bool  `json:"takeOwnership"`
	} `json:"installOptions"`
	UpgradeOptions struct {
		CleanupOnFail        bool  `json:"cleanupOnFail"`
		DisableHooks         bool  `json:"disableHooks"`
		Force                bool  `json:"force"`
		MaxHistory           int64 `json:"maxHistory" crd:"default=2"`
		Recreate             bool  `json:"recreate"`
		ResetThenReuseValues bool  `json:"resetThenReuseValues"`
		ResetValues          bool  `json:"resetValues"`
		ReuseValues          bool  `json:"reuseValues"`
		SubNotes             bool  `json:"subNotes"`
		TakeOwnership        bool  `json:"takeOwnership"`
		UpgradeCRDs          bool  `json:"upgradeCRDs"`
	} `json:"upgradeOptions"`
	UninstallOptions struct {
		DeletionPropagation string `json:"deletionPropagation" crd:"enum=orphan,foreground,background"`
		DisableHooks        bool   `json:"disableHooks"`
		KeepHistory         bool   `json:"keepHistory"`
	} `json:"uninstallOptions"`
}
