//! The routes of Rails.

use expect_test::expect;

use super::{check_routes, replace, routes};
use crate::harness::Workspace;

#[test]
fn rails_leads_each_spelling_of_a_route_to_its_action() {
    check_routes(
        r##"
        //- config/routes.rb
        Rails.application.routes.draw do
          root "pages#home"
          get "about", to: "pages#about"
          get "/top(/:length)(.:format)" => "pages#home"
          post "files/*path", :controller => "pages", :action => "upload"
          match "contact", to: "pages#about", via: [:get, :post]
          match "any", to: "pages#about", via: :all
          get "pages/terms"
          get "feed", to: "pages#home", format: true
          get "old", to: redirect("/about")
          get "#{ENV["PREFIX"]}/help", to: "pages#about"
          %w[home about].each { |page| get "v:version/#{page}", to: "pages##{page}" }
          constraints subdomain: "www" do
            controller(:pages) { get :upload }
          end
          scope "/api", module: :api do
            draw :keys
          end
          mount Blog::Engine, at: "/blog"
        end
        //- config/routes/keys.rb
        get "keys", to: "keys#index"
        //- app/controllers/pages_controller.rb
        class PagesController < ActionController::Base
          def home; end
          def about; end
          def upload; end
        end
        //- app/views/pages/terms.html.erb
        //- app/controllers/api/keys_controller.rb
        class API::KeysController < ActionController::API
          def index; end
        end
        //- blog/config/routes.rb
        Blog::Engine.routes.draw { root to: "posts#index" }
        //- blog/app/controllers/blog/posts_controller.rb
        module Blog
          class PostsController
            def index; end
          end
        end
        //- spec/pages_spec.rb
        it "shows the top" do
          get "/top/10"
        end
        "##,
        expect![[r#"
            GET / -> PagesController.home
            GET /about -> PagesController.about
            ANY /any -> PagesController.about
            GET /api/keys -> API.KeysController.index
            GET /blog -> Blog.PostsController.index
            GET /contact -> PagesController.about
            POST /contact -> PagesController.about
            GET /feed.{format} -> PagesController.home
            POST /files/{*path} -> PagesController.upload
            GET /old -> a library
            GET /pages/terms -> app/views/pages/terms.html.erb
            GET /top -> PagesController.home
            GET /top/{length} -> PagesController.home <- shows the top?
            GET /upload -> PagesController.upload
            GET /v{version}/about -> PagesController.about
            GET /v{version}/home -> PagesController.home
            GET …/help -> PagesController.about
        "#]],
    );
}

#[test]
fn rails_nests_resources() {
    check_routes(
        r#"
        //- config/routes.rb
        Rails.application.routes.draw do
          concern(:noted) { resources :notes, only: :index }
          resources :stories, only: %i[index show], param: :slug, path: "s", concerns: :noted do
            member { post :vote }
            collection { get :search }
            get :preview, on: :new
            get :vote
            resources :notes, except: %i[new edit update], shallow: true
            resource :status, only: :show, module: :admin
          end
          namespace :admin do
            resource :status, only: %i[show update] do
              get :show, path: "full"
            end
            resources :tales, only: :index, controller: "/stories"
          end
        end
        //- app/controllers/stories_controller.rb
        class StoriesController
          def index; end
          def show; end
          def vote; end
          def search; end
          def preview; end
        end
        //- app/controllers/notes_controller.rb
        class NotesController
          def index; end
          def create; end
          def show; end
        end
        //- app/controllers/admin/statuses_controller.rb
        module Admin
          class StatusesController
            def show; end
            def update; end
          end
        end
        "#,
        expect![[r#"
            GET /admin/status -> Admin.StatusesController.show
            PATCH /admin/status -> Admin.StatusesController.update
            PUT /admin/status -> Admin.StatusesController.update
            GET /admin/status/full -> Admin.StatusesController.show
            GET /admin/tales -> StoriesController.index
            DELETE /notes/{id} -> NotesController
            GET /notes/{id} -> NotesController.show
            GET /s -> StoriesController.index
            GET /s/new/preview -> StoriesController.preview
            GET /s/search -> StoriesController.search
            GET /s/{slug} -> StoriesController.show
            POST /s/{slug}/vote -> StoriesController.vote
            GET /s/{story_slug}/notes -> NotesController.index
            GET /s/{story_slug}/notes -> NotesController.index
            POST /s/{story_slug}/notes -> NotesController.create
            GET /s/{story_slug}/status -> Admin.StatusesController.show
            GET /s/{story_slug}/vote -> StoriesController.vote
        "#]],
    );
}

const GUARDED: &str = r#"
    //- config/routes.rb
    Rails.application.routes.draw do
      namespace(:admin) { resources :orders, only: %i[index show create destroy] }
    end
    //- app/controllers/concerns/signed.rb
    module Signed
      included do
        before_action :sign_in
      end
      def sign_in; end
    end
    //- app/controllers/base_controller.rb
    class BaseController < ActionController::Base
      include Signed
    end
    //- app/controllers/admin/base_controller.rb
    module Admin
      class BaseController < ::BaseController
        before_action :require_admin, except: :index
        def index; end
        def require_admin; end
      end
    end
    //- app/controllers/admin/orders_controller.rb
    module Admin
      class OrdersController < BaseController
        OWNED = %i[show destroy].freeze
        before_action :find, only: OWNED
        before_action(only: :create) { throttle }
        skip_before_action :sign_in, only: :index
        skip_before_action :require_admin, if: :local?
        def show; end
        def create; end
        def destroy; end
        def find; end
        def throttle; end
      end
    end
"#;

#[test]
fn rails_guards_an_action_with_its_callbacks() {
    check_routes(
        GUARDED,
        expect![[r#"
        GET /admin/orders -> Admin.BaseController.index
        POST /admin/orders -> Admin.OrdersController.create [Admin.BaseController.require_admin Admin.OrdersController.throttle Signed.sign_in]
        DELETE /admin/orders/{id} -> Admin.OrdersController.destroy [Admin.BaseController.require_admin Admin.OrdersController.find Signed.sign_in]
        GET /admin/orders/{id} -> Admin.OrdersController.show [Admin.BaseController.require_admin Admin.OrdersController.find Signed.sign_in]
    "#]],
    );
}

#[test]
fn rails_routes_follow_an_edit_of_a_base_class() {
    let workspace = Workspace::new(GUARDED);
    assert!(routes(&workspace).contains("sign_in"));
    replace(&workspace, "app/controllers/base_controller.rb", "include Signed", "");
    assert!(!routes(&workspace).contains("sign_in"));
}

#[test]
fn rails_routes_that_draw_themselves_come_to_an_end() {
    check_routes(
        r#"
        //- config/routes.rb
        Rails.application.routes.draw do
          get "up", to: "loop#show"
          concern(:again) { concerns :again, :again }
          concerns :again
          draw :again
        end
        //- config/routes/again.rb
        draw :again
        //- app/controllers/loop_controller.rb
        class LoopController < LoopController
          def show; end
        end
        "#,
        expect![[r#"
            GET /up -> LoopController.show
        "#]],
    );
}
